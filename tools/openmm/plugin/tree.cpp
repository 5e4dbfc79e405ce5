#include "tree.h"

#include "outline.h"

#include <openmm/OpenMMException.h>
#include <openmm/serialization/SerializationNode.h>
#include <openmm/serialization/SerializationProxy.h>

#include <cxxabi.h>

#include <charconv>
#include <cstdlib>
#include <mutex>

using namespace OpenMM;

namespace cubridge
{
namespace
{

std::mutex serializer; // OpenMM's printing of numbers is not thread-safe.

void open(xml_file &file, const SerializationNode &node)
{
    const auto &properties = node.getProperties();
    std::vector<const char *> attributes;
    attributes.reserve(2 * properties.size() + 1);
    for (const auto &[key, value] : properties)
        attributes.insert(attributes.end(), {key.c_str(), value.c_str()});
    attributes.push_back(nullptr);
    xml_open(&file, 1, node.getName().c_str(), attributes.data());
}

void add_children(xml_file &file, const SerializationNode &node)
{
    for (const SerializationNode &child : node.getChildren()) {
        open(file, child);
        add_children(file, child);
        xml_close(&file);
    }
}

// `extend` is called with the name of each of the object's lists, and may add to it.
template <class Object, class Extend>
void add_object(xml_file &file, const char *name, const Object &object, Extend extend)
{
    SerializationNode holder;
    {
        std::lock_guard<std::mutex> lock(serializer);
        holder.createChildNode(name, &object);
    }
    const SerializationNode &node = holder.getChildren().front();
    open(file, node);
    for (const SerializationNode &list : node.getChildren()) {
        open(file, list);
        add_children(file, list);
        extend(list.getName());
        xml_close(&file);
    }
    xml_close(&file);
}

// A number that reads back exactly, until the end of the statement.
struct Digits {
    template <class Number> explicit Digits(Number number)
    {
        *std::to_chars(text, text + sizeof text - 1, number).ptr = 0;
    }
    char text[32];
};

void add_row(xml_file &file, const char *name, std::initializer_list<const char *> attributes)
{
    xml_open(&file, 1, name, attributes.begin());
    xml_close(&file);
}

void add_rows(xml_file &file, const std::string &list, const NonbondedForce &force)
{
    int a = 0, b = 0;
    double q = 0, sigma = 0, epsilon = 0;
    for (int i = 0, count = list == "Particles" ? force.getNumParticles() : 0; i < count; i++) {
        force.getParticleParameters(i, q, sigma, epsilon);
        add_row(
            file, "Particle",
            {"q", Digits(q).text, "sig", Digits(sigma).text, "eps", Digits(epsilon).text, nullptr});
    }
    for (int i = 0, count = list == "Exceptions" ? force.getNumExceptions() : 0; i < count; i++) {
        force.getExceptionParameters(i, a, b, q, sigma, epsilon);
        add_row(file, "Exception",
                {"p1", Digits(a).text, "p2", Digits(b).text, "q", Digits(q).text, "sig",
                 Digits(sigma).text, "eps", Digits(epsilon).text, nullptr});
    }
}

void add_force(xml_file &file, const Force &force)
{
    if (const auto *nonbonded = dynamic_cast<const NonbondedForce *>(&force))
        add_object(file, "Force", *outline_of(*nonbonded),
                   [&](const std::string &list) { add_rows(file, list, *nonbonded); });
    else
        add_object(file, "Force", force, [](const std::string &) {});
}

void add_rows(xml_file &file, const std::string &list, const System &system)
{
    int a = 0, b = 0;
    double length = 0;
    for (int i = 0, count = list == "Constraints" ? system.getNumConstraints() : 0; i < count;
         i++) {
        system.getConstraintParameters(i, a, b, length);
        add_row(file, "Constraint",
                {"p1", Digits(a).text, "p2", Digits(b).text, "d", Digits(length).text, nullptr});
    }
    for (int i = 0; list == "Forces" && i < system.getNumForces(); i++)
        add_force(file, system.getForce(i));
}

} // namespace

Tree::Tree()
{
    file.results = &results;
}

Tree::Tree(const System &system) : Tree()
{
    add_object(file, "System", *outline_of(system),
               [&](const std::string &list) { add_rows(file, list, system); });
}

Tree::Tree(const Force &force) : Tree()
{
    add_force(file, force);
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
