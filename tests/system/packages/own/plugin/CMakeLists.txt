# Someone else's project, called NAME: a plugin that lies where a Python extension would, and links
# cubridge::LOADER. Every such project calls its provider `kernels`. SOURCE has cubridge's, if set.
cmake_minimum_required(VERSION 3.21)
project(${NAME} LANGUAGES CXX)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_DEBUG_POSTFIX d)
if(SOURCE)
  add_subdirectory(${SOURCE} external EXCLUDE_FROM_ALL)
else()
  find_package(cubridge REQUIRED)
endif()
add_compile_options(-Wall -Wextra -Wpedantic -Wconversion -Wshadow -Werror)

add_library(settings INTERFACE)
target_include_directories(settings INTERFACE headers)
target_compile_definitions(settings INTERFACE "INHERITED=3, 4")

cubridge_add_provider(kernels SOURCES kernel.cu describe.cpp CPU_SOURCES describe.cpp
  LINK_LIBRARIES settings CUDA::cublas ARCHITECTURES 75-virtual 80
  COMPILE_DEFINITIONS "GREETING=\"${NAME}, it's $HOME\\\\n\"" $<$<CONFIG:Other>:NEVER>
  NVCC_OPTIONS -DFROM_NVCC=5)

add_library(plugin MODULE plugin.cpp)
target_link_libraries(plugin PRIVATE kernels settings cubridge::${LOADER})
set_target_properties(plugin PROPERTIES DEBUG_POSTFIX "" INSTALL_RPATH_USE_LINK_PATH ON
  LIBRARY_OUTPUT_DIRECTORY $<1:${PROJECT_SOURCE_DIR}/in-place>)
install(TARGETS plugin DESTINATION lib/python3/site-packages/${NAME})
