# Installs BUILD under SCRATCH, moves the prefix, and runs both tools from their new home.

file(REMOVE_RECURSE ${SCRATCH})
set(prefix "${SCRATCH}/moved here")
execute_process(COMMAND ${CMAKE_COMMAND} --install ${BUILD} --prefix ${SCRATCH}/first
                OUTPUT_QUIET COMMAND_ERROR_IS_FATAL ANY)
file(RENAME ${SCRATCH}/first ${prefix})
file(CREATE_LINK ${prefix}/bin/cumd ${SCRATCH}/link-to-cumd SYMBOLIC)

function(expect pattern)
  execute_process(COMMAND env -i CUBRIDGE_SYSROOT=${SCRATCH}/none ${ARGN}
                  OUTPUT_VARIABLE output ERROR_VARIABLE output)
  if(NOT output MATCHES "${pattern}")
    message(FATAL_ERROR "Expected '${pattern}' from ${ARGN}, in:\n${output}")
  endif()
endfunction()

set(water assemble --water 1 --out ${SCRATCH}/out)
expect("provider cpu.*wrote .*force.npy" ${prefix}/bin/cumd ${water})
expect("provider cpu.*wrote .*force.npy" ${SCRATCH}/link-to-cumd ${water})
expect("driver-missing" ${prefix}/bin/cuprobe)

# Damaging the moved module shows that it is the one in use, and not the build tree's.
file(GLOB_RECURSE module ${prefix}/cubridge-cpu.so)
file(WRITE ${module} "")
expect("damaged-file.*moved here" ${prefix}/bin/cumd ${water} --provider cpu)
file(REMOVE_RECURSE ${SCRATCH})
