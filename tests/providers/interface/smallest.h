/* About the least that each capability can be created from. */
#ifndef TESTS_INTERFACE_SMALLEST_H
#define TESTS_INTERFACE_SMALLEST_H

#include "tests/support/capability.h"

/* Two ions with PME, and a state and dynamics for them. */
extern const cubridge_md_system small_system;
extern const cubridge_md_state small_state;
extern const cubridge_md_dynamics small_dynamics;

/* One type of atom, and a frame of two. */
extern const cubridge_dp_model small_model;
extern const cubridge_infer_config small_infer_config;
extern const cubridge_infer_args small_frame;

extern const cubridge_assembler_config small_assembler_config;

#endif
