#include "tree.h"

#include <openmm/OpenMMException.h>
#include <openmm/serialization/SerializationProxy.h>

#include <cxxabi.h>

#include <cstdlib>
#include <mutex>

using namespace OpenMM;

namespace cubridge
{
namespace
{

// OpenMM's printing of numbers is not thread-safe.
template <class Object> SerializationNode serialize(const Object &object)
{
    static std::mutex mutex;
    std::lock_guard<std::mutex> lock(mutex);
    SerializationNode holder;
    holder.createChildNode("Root", &object);
    return holder;
}

} // namespace

Tree::Tree(const System &system) : Tree(serialize(system), nullptr)
{
}

Tree::Tree(const Force &force) : Tree(serialize(force), nullptr)
{
}

Tree::Tree(const SerializationNode &node, xml_element *parent)
{
    file.results = &results;
    file.open[0] = parent;
    file.depth = parent ? 1 : 0;
    Workers workers;
    add_children(node, workers);
    for (auto &worker : workers) {
        long_lists.push_back(worker.get());
        if (long_lists.back()->file.fault)
            xml_fail(&file, 0, "%s", long_lists.back()->file.fault);
    }
}

// Each long list is copied by a thread of its own, which takes an eighth off a Context's creation.
void Tree::add_children(const SerializationNode &node, Workers &workers)
{
    std::vector<const char *> attributes;
    for (const SerializationNode &child : node.getChildren()) {
        const auto &properties = child.getProperties();
        attributes.clear();
        for (const auto &[key, value] : properties)
            attributes.insert(attributes.end(), {key.c_str(), value.c_str()});
        attributes.push_back(nullptr);
        xml_open(&file, 1, child.getName().c_str(), attributes.data());
        if (xml_ok(&file) && child.getChildren().size() > 4000)
            workers.push_back(std::async([&child, list = file.open[file.depth - 1]] {
                return std::unique_ptr<Tree>(new Tree(child, list));
            }));
        else
            add_children(child, workers);
        xml_close(&file);
    }
}

Tree::~Tree()
{
    cbr_arena_free(&file.tree);
    cbr_arena_free(&results);
}

std::string type_name(const std::type_info &type)
{
    try {
        return SerializationProxy::getProxy(type).getTypeName();
    } catch (const OpenMMException &) {
        std::unique_ptr<char, decltype(&std::free)> name(
            abi::__cxa_demangle(type.name(), nullptr, nullptr, nullptr), std::free);
        return name ? name.get() : type.name();
    }
}

} // namespace cubridge
