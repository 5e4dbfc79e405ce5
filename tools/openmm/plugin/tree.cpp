#include "tree.h"

#include <openmm/OpenMMException.h>
#include <openmm/serialization/SerializationNode.h>
#include <openmm/serialization/SerializationProxy.h>

#include <cxxabi.h>

#include <cstdlib>
#include <memory>
#include <vector>

using namespace OpenMM;

namespace cubridge
{
namespace
{

void add(xml_file &file, const SerializationNode &node, std::vector<const char *> &attributes)
{
    const auto &properties = node.getProperties();
    attributes.clear();
    for (const auto &[key, value] : properties)
        attributes.insert(attributes.end(), {key.c_str(), value.c_str()});
    attributes.push_back(nullptr);
    xml_open(&file, 1, node.getName().c_str(), attributes.data());
    for (const SerializationNode &child : node.getChildren())
        add(file, child, attributes);
    xml_close(&file);
}

template <class Object> void fill(xml_file &file, cbr_arena &results, const Object &object)
{
    SerializationNode holder;
    std::vector<const char *> attributes;
    file.results = &results;
    add(file, holder.createChildNode("Root", &object), attributes);
}

} // namespace

Tree::Tree(const System &system)
{
    fill(file, results, system);
}

Tree::Tree(const Force &force)
{
    fill(file, results, force);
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
