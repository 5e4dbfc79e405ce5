# The last build step of a module of cubridge_add_provider(). A CUDA library can still come in through
# another target's link interface, and MODULE would then load only where ld.so finds that very major.
cmake_policy(VERSION 3.21)

execute_process(COMMAND "${READELF}" --dynamic "${MODULE}" OUTPUT_VARIABLE entries)
set(nvidias "cu(da|dart|blas|dnn|fft|rand|solver|sparse|tensor|pti|file|dss|bridge)|nv(rtc|Jit|idia-|jpeg)|nccl|npp")
if(entries MATCHES "\\(NEEDED\\)[^\n]*\\[(lib(${nvidias})[^\n]*)\\]")
  file(REMOVE "${MODULE}")
  message(FATAL_ERROR "${MODULE} would need ${CMAKE_MATCH_1}. Take that out of what the provider "
                      "links: a module gets CUDA's libraries from its host.")
endif()
