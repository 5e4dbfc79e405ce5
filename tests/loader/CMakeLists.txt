foreach(subject layouts choice faults settings providers process budget readers)
  cubridge_add_test(loader_${subject} SOURCES ${subject}.c LIBRARIES fake_machine ${CMAKE_DL_LIBS})
endforeach()

add_dependencies(test_loader_process cubridge)
target_compile_definitions(test_loader_process PRIVATE $<$<BOOL:${CUBRIDGE_SANITIZE}>:SANITIZED>)
foreach(call open stat lstat access realpath opendir calloc)
  target_link_options(test_loader_budget PRIVATE LINKER:--wrap=${call})
endforeach()
