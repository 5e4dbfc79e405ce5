# A project from before cubridge_add_provider(). Its own module has the name of one of cubridge's,
# and lies in the folder that cubridge_bundle_providers() fills.
cmake_minimum_required(VERSION 3.21)
project(bundler LANGUAGES C)
find_package(cubridge REQUIRED)

add_library(own MODULE ../../abi1/provider.c)
set_target_properties(own PROPERTIES
  PREFIX "" OUTPUT_NAME cubridge-cpu LIBRARY_OUTPUT_DIRECTORY cubridge)

add_executable(app ../../consumer/consumer.c)
target_link_libraries(app PRIVATE cubridge::static)
add_dependencies(app own)
cubridge_bundle_providers(app)
