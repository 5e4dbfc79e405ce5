// A System or a Force, as OpenMM would write it to a file. The reader of those files then says what
// it means, so the platform holds no second account of the forces.
#ifndef CUBRIDGE_OPENMM_TREE_H
#define CUBRIDGE_OPENMM_TREE_H

#include "core.h"

#include <openmm/Force.h>
#include <openmm/System.h>

#include <string>
#include <typeinfo>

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
    Tree();

    cbr_arena results{};
};

// The name of a class that OpenMM can serialize, or else of the C++ type.
std::string type_name(const std::type_info &type);

} // namespace cubridge
#endif
