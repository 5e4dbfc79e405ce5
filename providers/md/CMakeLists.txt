_cubridge_add_common_sources(
  engine/barostat.c engine/checks.c engine/dynamics.c engine/energy.c engine/engine.c
  engine/links.c engine/minimiser.c engine/state.c engine/table.c engine/whole.c
  model/builder.c model/electrostatics.c model/lennard_jones.c model/maps.c model/model.c
  model/groups.c model/molecules.c model/nonbonded.c model/pme_parameters.c model/sites.c
  model/terms.c)

_cubridge_add_cpu_sources(backend.c convolution.c forces.c mesh.c motion.c search.c)
# Without these two options, a loop with a root or a choice in it is not vectorised.
_cubridge_add_cpu_kernels(SOURCES kernels/fft.c kernels/pairs.c kernels/pair_list.c
  PRECISIONS 32 AVX512_WIDTH 512 OPTIONS -fno-math-errno -fno-trapping-math)

_cubridge_add_cuda_sources(backend.c graphs.c resources.c step.c upload.c upload_terms.c)
_cubridge_add_cuda_image(md_image kernels/md.cu -ftz=true -prec-div=false -prec-sqrt=false)
