_cubridge_add_common_sources(
  engine/barostat.c engine/changes.c engine/checks.c engine/constrain.c engine/dynamics.c
  engine/energy.c engine/engine.c engine/frames.c engine/links.c engine/minimiser.c engine/state.c
  engine/table.c engine/together.c engine/whole.c
  expression/calls.c expression/emit.c expression/gradient.c expression/graph.c expression/parse.c
  expression/points.c expression/power_sums.c expression/symbols.c
  model/builder.c model/checks.c model/classes.c model/electrostatics.c model/globals.c
  model/groups.c model/lennard_jones.c model/maps.c model/model.c model/molecules.c
  model/nonbonded.c model/offsets.c model/pme.c model/series.c model/sites.c model/splits.c
  model/terms.c model/updates.c model/windows.c
  model/custom/customs.c model/custom/drafts.c model/custom/functions.c model/custom/laws.c
  model/custom/pair_kinds.c model/custom/pairs.c model/custom/programs.c model/custom/rest_points.c
  model/custom/tails.c model/custom/tuned.c)

_cubridge_add_cpu_sources(
  backend.c barostat.c convolution.c custom_pairs.c custom_terms.c forces.c mesh.c motion.c search.c)
# Without these two options, a loop with a root or a choice in it is not vectorised.
_cubridge_add_cpu_kernels(
  SOURCES kernels/fft.c kernels/mesh.c kernels/motion.c kernels/pair_list.c kernels/pairs.c
          kernels/rows.c
  PRECISIONS 32 AVX512_WIDTH 512 OPTIONS -fno-math-errno -fno-trapping-math)

_cubridge_add_cuda_sources(
  advance.c arrays.c backend.c graphs.c progress.c resources.c step.c trial.c upload.c upload_custom.c
  upload_terms.c)
_cubridge_add_cuda_image(md_image kernels/md.cu -ftz=true -prec-div=false -prec-sqrt=false)
