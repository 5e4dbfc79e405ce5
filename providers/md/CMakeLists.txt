# All of the md capability but its backend.
add_library(provider_md OBJECT
  engine/barostat.c engine/dynamics.c engine/energy.c engine/engine.c engine/minimiser.c
  engine/state.c
  model/builder.c model/electrostatics.c model/lennard_jones.c model/maps.c model/model.c
  model/molecules.c model/nonbonded.c model/pme_parameters.c model/sites.c model/terms.c model/units.c)
