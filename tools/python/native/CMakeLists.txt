# What cubridge.Potential calls with ctypes. Only the wheel installs it.
add_library(cubridge_python MODULE evaluator.c vacuum.c)
cubridge_may_include(cubridge_python tools/python/native)
target_link_libraries(cubridge_python PRIVATE cubridge::static m)

get_property(cause GLOBAL PROPERTY CUBRIDGE_WHY_NO_MODEL_READER)
if(TARGET cubridge_model)
  set(cause "")
endif()
target_compile_definitions(cubridge_python PRIVATE "WHY_NO_MODEL_READER=\"${cause}\"")
