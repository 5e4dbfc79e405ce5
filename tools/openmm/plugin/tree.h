// A System or a Force, as OpenMM would write it to a file. The reader of those files then says what
// it means, so the platform holds no second account of the forces.
#ifndef CUBRIDGE_OPENMM_TREE_H
#define CUBRIDGE_OPENMM_TREE_H

#include "core.h"

#include <openmm/Force.h>
#include <openmm/System.h>
#include <openmm/serialization/SerializationNode.h>

#include <future>
#include <memory>
#include <string>
#include <typeinfo>
#include <vector>

namespace cubridge
{

class Tree
{
  public:
    explicit Tree(const OpenMM::System &system);
    explicit Tree(const OpenMM::Force &force);
    Tree(const Tree &) = delete;
    Tree &operator=(const Tree &) = delete;
    ~Tree();

    xml_file file{};

  private:
    using Workers = std::vector<std::future<std::unique_ptr<Tree>>>;

    Tree(const OpenMM::SerializationNode &node, xml_element *parent);
    void add_children(const OpenMM::SerializationNode &node, Workers &workers);

    cbr_arena results{};
    std::vector<std::unique_ptr<Tree>> long_lists;
};

// The name of a class that OpenMM can serialize, or else of the C++ type.
std::string type_name(const std::type_info &type);

} // namespace cubridge
#endif
