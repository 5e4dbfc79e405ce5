# What needs no download. tests/system/packages/run does the rest.

set(folder ${CUBRIDGE_TEST_DIR}/fixtures/abi1)
file(MAKE_DIRECTORY ${folder})
file(CREATE_LINK ../cuda/12.4/libcublasLt.so.12.4.5 ${folder}/libcublasLt.so.12 SYMBOLIC)
file(CREATE_LINK ../cuda/12.4/libcufft.so.11.2.1 ${folder}/libcufft.so.11 SYMBOLIC)

add_library(abi1_provider MODULE abi1/provider.c)
set_target_properties(abi1_provider PROPERTIES
  PREFIX "" OUTPUT_NAME cubridge-first LIBRARY_OUTPUT_DIRECTORY ${folder})

# Linked to the file and not the target, which would bring today's headers with it.
cubridge_add_test(abi1 SOURCES abi1/application.c abi1/harness.c abi1/infer.c abi1/md.c
  LIBRARIES $<TARGET_FILE:cubridge> ${CMAKE_DL_LIBS}
  DEPENDS cubridge abi1_provider provider_cpu fake_cuda)

add_executable(consumer consumer/consumer.c)
target_link_libraries(consumer PRIVATE cubridge::cubridge)

add_library(every_macro OBJECT own/every_macro.c)
target_link_libraries(every_macro PRIVATE cubridge::headers)

if(TARGET cubridge::cublas)
  add_executable(linked_consumer consumer/linked.c)
  target_link_libraries(linked_consumer PRIVATE cubridge::cusolver cubridge::cufft cubridge::curand
                        cubridge::nvrtc cubridge::nvml cubridge::nccl)
endif()
