# cubridge_add_provider(NAME [SOURCES ...] [CPU_SOURCES ...] ...) builds an application's own kernels
# into a module for each CUDA toolkit, and one for the CPU. docs/providers.md has the arguments.
#
# The functions whose names begin with an underscore read its arguments, as arg_*, from its scope.

include_guard(GLOBAL)
if(CMAKE_VERSION VERSION_LESS 3.21) # the rest of the package works with older ones
  function(cubridge_add_provider)
    message(FATAL_ERROR "cubridge_add_provider() needs CMake 3.21 or later.")
  endfunction()
  return()
endif()
cmake_policy(VERSION 3.21)

function(_cubridge_refuse_provider)
  message(FATAL_ERROR "cubridge_add_provider(${name}): " ${ARGV})
endfunction()

# CMake would silently leave out a source whose language is not enabled.
function(_cubridge_check_provider_sources keyword)
  foreach(source IN LISTS arg_${keyword})
    cmake_path(GET source EXTENSION LAST_ONLY extension)
    string(REGEX REPLACE "^\\." "" extension "${extension}")
    if(source MATCHES "\\$<")
      _cubridge_refuse_provider("${keyword} takes files, and no generator expression: ${source}")
    elseif(extension STREQUAL "cu" AND keyword STREQUAL "CPU_SOURCES")
      _cubridge_refuse_provider("CPU_SOURCES are C or C++, and ${source} is CUDA.")
    elseif(extension STREQUAL "c" AND NOT CMAKE_C_COMPILER_LOADED)
      _cubridge_refuse_provider("${source} needs the language C. Add it to project().")
    elseif(extension MATCHES "^(cc|cpp|cxx|C|c\\+\\+)$" AND NOT CMAKE_CXX_COMPILER_LOADED)
      _cubridge_refuse_provider("${source} needs the language CXX. Add it to project().")
    elseif(NOT extension MATCHES "^(cu|c|cc|cpp|cxx|C|c\\+\\+|h|hh|hpp|hxx|cuh|inc|inl)$")
      _cubridge_refuse_provider("'${source}', in ${keyword}, is not a C, C++ or CUDA file.")
    endif()
    cmake_path(ABSOLUTE_PATH source OUTPUT_VARIABLE file)
    get_source_file_property(generated "${file}" GENERATED)
    cmake_path(IS_PREFIX CMAKE_BINARY_DIR "${file}" may_come_later)
    if(NOT EXISTS "${file}" AND NOT generated AND NOT may_come_later AND extension STREQUAL "cu")
      _cubridge_refuse_provider("there is no file ${source}.")
    endif()
  endforeach()
endfunction()

function(_cubridge_check_provider_arguments)
  if(NOT name MATCHES "^[A-Za-z_][A-Za-z0-9_]*$" OR name IN_LIST keywords)
    _cubridge_refuse_provider("the first argument is a name, of letters, digits and underscores.")
  elseif(TARGET ${name})
    _cubridge_refuse_provider("there is a target of that name already. Choose another.")
  elseif(DEFINED arg_UNPARSED_ARGUMENTS)
    list(JOIN keywords ", " keywords)
    list(GET arg_UNPARSED_ARGUMENTS 0 stray)
    _cubridge_refuse_provider("'${stray}' follows none of ${keywords}.")
  elseif(NOT arg_SOURCES AND NOT arg_CPU_SOURCES)
    _cubridge_refuse_provider("give it SOURCES, CPU_SOURCES or both.")
  elseif(DEFINED arg_CXX_STANDARD AND NOT arg_CXX_STANDARD MATCHES "^(17|20|23|26)$")
    _cubridge_refuse_provider("CXX_STANDARD is ${arg_CXX_STANDARD}, and must be 17 or later.")
  elseif(NOT "${arg_MAJORS}" MATCHES "^([0-9]+(;|$))*$")
    list(JOIN arg_MAJORS " " majors)
    _cubridge_refuse_provider("MAJORS takes numbers such as 12 13, and not '${majors}'.")
  elseif(NOT TARGET cubridge::module)
    _cubridge_refuse_provider("call find_package(cubridge) in this folder or above it. "
                              "Modules can be built for x86-64 and aarch64.")
  endif()
  foreach(keyword IN LISTS one_value)
    if(keyword IN_LIST arg_KEYWORDS_MISSING_VALUES)
      _cubridge_refuse_provider("${keyword} needs a value.")
    endif()
  endforeach()
  _cubridge_check_provider_sources(SOURCES)
  _cubridge_check_provider_sources(CPU_SOURCES)
endfunction()

# Every CUDA module gets the runtime and the link libraries. A CUDA:: target would bring one
# toolkit's headers and soname to all of the modules, so those that are served are dropped.
function(_cubridge_provider_libraries result)
  set(libraries)
  foreach(library IN LISTS arg_LINK_LIBRARIES)
    if(NOT library MATCHES "^(CUDA|cubridge)::(.*)")
      list(APPEND libraries "${library}")
      continue()
    endif()
    string(REGEX REPLACE "_(static|driver)$" "" served "${CMAKE_MATCH_2}")
    if(NOT "cubridge_${served}" IN_LIST link_targets AND NOT served MATCHES "^(cudart|toolkit|headers)$")
      _cubridge_refuse_provider("a module cannot link ${library}. It has no loader of its own, and "
                                "gets any other CUDA library from call->host->load().")
    endif()
  endforeach()
  set(${result} "${libraries}" PARENT_SCOPE)
endfunction()

# Adds the target NAME_<kind>. It is made of the host's sources, and of the archives in ARGN.
function(_cubridge_add_module kind major sources)
  set(target ${name}_${kind})
  if(CMAKE_C_COMPILER_LOADED)
    set(identity ${work}/${kind}/identity.c)
  else()
    set(identity ${work}/${kind}/identity.cpp)
  endif()
  file(CONFIGURE OUTPUT ${identity} CONTENT [[
extern const char cbr_module_name[];
extern const int cbr_module_major;
const char cbr_module_name[] = "@kind@";
const int cbr_module_major = @major@;
]] @ONLY)
  add_library(${target} MODULE ${identity} ${sources})
  add_dependencies(${name} ${target})

  set(exports ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/provider_exports.map)
  set_target_properties(${target} PROPERTIES
    PREFIX "" OUTPUT_NAME cubridge-${kind} SUFFIX .so LINK_DEPENDS ${exports}
    LIBRARY_OUTPUT_DIRECTORY ${built} CXX_STANDARD ${standard}
    C_VISIBILITY_PRESET hidden CXX_VISIBILITY_PRESET hidden)
  # A project's habits for its libraries would hide the module from the host.
  foreach(config IN LISTS CMAKE_CONFIGURATION_TYPES CMAKE_BUILD_TYPE)
    string(TOUPPER ${config} config)
    set_target_properties(${target} PROPERTIES
      ${config}_POSTFIX "" LIBRARY_OUTPUT_DIRECTORY_${config} ${built})
  endforeach()

  target_include_directories(${target} PRIVATE ${arg_INCLUDE_DIRECTORIES})
  target_compile_definitions(${target} PRIVATE ${arg_COMPILE_DEFINITIONS}
    CUBRIDGE_CUDA_MAJOR=${major} cubridge_provider_entry=cubridge_written_entry)
  target_compile_options(${target} PRIVATE ${definitions} ${arg_COMPILE_OPTIONS})

  # The archives are named by file. Their targets would add the loader, and CUDA::toolkit's headers.
  set(archives ${ARGN})
  list(TRANSFORM archives REPLACE "^cubridge_" "cubridge::")
  list(PREPEND archives cubridge::module)
  add_dependencies(${target} ${archives})
  list(TRANSFORM archives REPLACE "(.+)" "$<TARGET_FILE:\\1>")
  # Nothing refers to the entries of the sections that list functions and libraries, so a linker that
  # collects garbage might drop them. Here, the option comes after the project's own.
  target_link_libraries(${target} PRIVATE cubridge::headers ${libraries} -Wl,--no-gc-sections
    -Wl,--start-group ${archives} ${runtime} -Wl,--end-group m rt ${CMAKE_DL_LIBS} -pthread)
  target_link_options(${target} PRIVATE "LINKER:--version-script=${exports}"
    LINKER:--undefined=cubridge_provider_entry,--as-needed)
  # Clang leaves a sanitizer's own functions for the program to define.
  get_target_property(inherited ${target} LINK_OPTIONS)
  if(NOT "${CMAKE_C_FLAGS} ${CMAKE_CXX_FLAGS} ${inherited} ${libraries}" MATCHES "-fsanitize")
    target_link_options(${target} PRIVATE LINKER:--no-undefined)
  endif()

  if(CMAKE_READELF)
    add_custom_command(TARGET ${target} POST_BUILD VERBATIM
      COMMAND ${CMAKE_COMMAND} -DREADELF=${CMAKE_READELF} -DMODULE=$<TARGET_FILE:${target}>
              -P ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/PackageCheckModule.cmake)
  endif()
  if(NOT arg_NO_INSTALL)
    install(TARGETS ${target} LIBRARY DESTINATION ${installed} ${component})
  endif()
endfunction()

# Sets `result` to nvcc's options for the sources of `target`, when it runs in `folder`.
function(_cubridge_module_nvcc_options target major folder result)
  set(newest 20)
  if(major LESS 12)
    set(newest 17)
  endif()
  if(standard GREATER newest)
    message(STATUS "${name}: CUDA ${major} has no C++${standard}, so its .cu files are C++${newest}")
    set(standard ${newest})
  endif()

  # nvcc would split a definition at its commas, and a shell would then read it. In a file for the
  # host's preprocessor, it stays as it is.
  list(TRANSFORM definitions REPLACE "([ \t'\"\\\\])" "\\\\\\1")
  list(JOIN definitions "\n" definitions)
  set(others "$<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>")
  file(GENERATE OUTPUT ${folder}/definitions CONTENT "'-D$<JOIN:${others},'\n'-D>'\n${definitions}\n")

  set(includes "$<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>")
  set(${result} -std=c++${standard} -Xcompiler=-fPIC,-fvisibility=hidden,@definitions
      "-I$<JOIN:$<REMOVE_DUPLICATES:${includes}>,$<SEMICOLON>-I>"
      $<$<CONFIG:Debug,RelWithDebInfo>:-g> $<$<NOT:$<CONFIG:Debug>>:-O2>
      $<$<CONFIG:Release,RelWithDebInfo,MinSizeRel>:-DNDEBUG> $<$<BOOL:${arg_SEPARABLE}>:-rdc=true>
      ${arg_NVCC_OPTIONS} PARENT_SCOPE)
endfunction()

# Sets `result` to the objects that nvcc makes of `sources`.
function(_cubridge_compile_module_kernels root major sources result)
  set(folder ${work}/cuda${major}${config_folder})
  _cubridge_module_nvcc_options(${name}_cuda${major} ${major} ${folder} options)
  set(objects)
  foreach(source IN LISTS sources)
    cmake_path(GET source STEM stem)
    string(MAKE_C_IDENTIFIER "${stem}" stem)
    list(LENGTH objects number)
    list(APPEND objects ${folder}/${stem}.${number}.o)
    _cubridge_add_nvcc_command(${folder}/${stem}.${number}.o TOOLKIT ${root} SOURCE ${source}
      OPTIONS -c ${options} DEPENDS ${folder}/definitions)
  endforeach()
  if(arg_SEPARABLE AND objects)
    _cubridge_nvcc(${root} nvcc)
    _cubridge_gencode_options(${root} gencode)
    add_custom_command(OUTPUT ${folder}/linked.o DEPENDS ${objects} VERBATIM
      COMMAND ${nvcc} ${gencode} -dlink -Xcompiler=-fPIC -o ${folder}/linked.o ${objects})
    list(APPEND objects ${folder}/linked.o)
  endif()
  set(${result} ${objects} PARENT_SCOPE)
endfunction()

function(_cubridge_add_cuda_module root major)
  cubridge_toolkit_headers(${root} headers)
  find_file(cudart_of_${major} libcudart_static.a PATHS ${headers}/.. ${root} NO_DEFAULT_PATH NO_CACHE
            PATH_SUFFIXES lib64 lib lib/${CMAKE_LIBRARY_ARCHITECTURE} NO_CMAKE_FIND_ROOT_PATH)
  if(NOT cudart_of_${major})
    _cubridge_refuse_provider("the toolkit in ${root} has no libcudart_static.a. Install it, or "
                              "leave that toolkit out of CUBRIDGE_TOOLKITS.")
  endif()
  set(runtime ${cudart_of_${major}})
  cmake_path(GET runtime PARENT_PATH folder)
  if(arg_SEPARABLE AND EXISTS ${folder}/libcudadevrt.a)
    list(APPEND runtime ${folder}/libcudadevrt.a)
  endif()
  list(APPEND runtime stdc++)

  set(kernels ${arg_SOURCES})
  list(FILTER kernels INCLUDE REGEX "\\.cu$")
  list(FILTER arg_SOURCES EXCLUDE REGEX "\\.cu$")
  _cubridge_compile_module_kernels(${root} ${major} "${kernels}" objects)
  _cubridge_add_module(cuda${major} ${major} "${arg_SOURCES};${objects}" ${link_targets})
  if(EXISTS ${headers}/cccl) # CUDA 13 has moved Thrust and CUB there
    list(APPEND headers ${headers}/cccl)
  endif()
  target_include_directories(${name}_cuda${major} SYSTEM BEFORE PRIVATE ${headers})
  target_link_options(${name}_cuda${major} PRIVATE LINKER:--wrap=__cudaRegisterFatBinary)
endfunction()

function(_cubridge_warn_of_unbuilt what)
  if(ARGN)
    list(JOIN ARGN " " items)
    message(WARNING "cubridge_add_provider(${name}): no toolkit in use builds ${what} ${items}. "
                    "Add one that does to CUBRIDGE_TOOLKITS.")
  endif()
endfunction()

# Sets `result` to the kinds of module that it added.
function(_cubridge_add_cuda_modules result)
  include(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/Toolkits.cmake)
  if(arg_ARCHITECTURES)
    _cubridge_read_architectures(CUBRIDGE_ARCHITECTURES
      "cubridge_add_provider(${name}): ARCHITECTURES" ${arg_ARCHITECTURES})
  endif()
  _cubridge_read_architectures(unbuilt_architectures CUBRIDGE_ARCHITECTURES ${CUBRIDGE_ARCHITECTURES})
  set(unbuilt_majors ${arg_MAJORS})
  set(kinds)
  get_property(toolkits GLOBAL PROPERTY CUBRIDGE_CUDA_TOOLKITS)
  foreach(root IN LISTS toolkits)
    cubridge_toolkit_major(${root} major)
    _cubridge_architectures(${root} architectures)
    if(architectures AND (NOT arg_MAJORS OR major IN_LIST arg_MAJORS))
      _cubridge_add_cuda_module(${root} ${major})
      list(APPEND kinds cuda${major})
      list(REMOVE_ITEM unbuilt_majors ${major})
      list(REMOVE_ITEM unbuilt_architectures ${architectures})
      list(JOIN architectures " " architectures)
      message(STATUS "${name}: cuda${major} from ${root}, for architectures ${architectures}")
    endif()
  endforeach()
  # With no toolkit at all, the CPU's module alone is what was meant.
  if(toolkits)
    _cubridge_warn_of_unbuilt("for CUDA" ${unbuilt_majors})
    _cubridge_warn_of_unbuilt("for architecture" ${unbuilt_architectures})
  endif()
  set(${result} ${kinds} PARENT_SCOPE)
endfunction()

# Sets `built` and `installed` to the modules' folders, and `work` to that of the other files. The
# name has the project's in it, so that no other project's modules can share a folder with these.
macro(_cubridge_place_provider)
  if(NOT DEFINED arg_DESTINATION)
    include(GNUInstallDirs)
    set(arg_DESTINATION ${CMAKE_INSTALL_LIBDIR})
  endif()
  get_property(several_configurations GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
  set(config_folder "")
  if(several_configurations)
    set(config_folder /$<CONFIG>)
  endif()
  string(REGEX REPLACE "[^A-Za-z0-9_.+-]" "_" folder_name "${PROJECT_NAME}-${name}")
  set(built ${CMAKE_BINARY_DIR}${config_folder}/cubridge/${folder_name})
  cmake_path(SET installed NORMALIZE "${arg_DESTINATION}/cubridge/${folder_name}")
  set(work ${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${name}.modules)
endmacro()

# The host would prefer a module that an earlier configuration left, for a toolkit since dropped.
function(_cubridge_remove_stale_modules)
  string(REGEX REPLACE "[[*?]" "[\\0]" pattern "${built}")
  string(REPLACE "$<CONFIG>" "*" pattern "${pattern}")
  file(GLOB modules "${pattern}/cubridge-*.so")
  list(JOIN kinds "|" current)
  list(FILTER modules EXCLUDE REGEX "/cubridge-(${current})\\.so$")
  if(modules)
    file(REMOVE ${modules})
  endif()
endfunction()

function(cubridge_add_provider name)
  set(flags SEPARABLE NO_INSTALL)
  set(one_value CXX_STANDARD DESTINATION COMPONENT)
  set(lists SOURCES CPU_SOURCES ARCHITECTURES MAJORS INCLUDE_DIRECTORIES COMPILE_DEFINITIONS
            COMPILE_OPTIONS NVCC_OPTIONS LINK_LIBRARIES)
  set(keywords ${lists} ${one_value} ${flags})
  cmake_parse_arguments(PARSE_ARGV 1 arg "${flags}" "${one_value}" "${lists}")
  _cubridge_check_provider_arguments()
  _cubridge_place_provider()
  get_target_property(link_targets cubridge::module CUBRIDGE_LINK_TARGETS)
  _cubridge_provider_libraries(libraries)
  # Those with no generator expression are kept apart, as options, so that they can be escaped.
  set(definitions ${arg_COMPILE_DEFINITIONS})
  list(FILTER definitions EXCLUDE REGEX "\\$<")
  list(FILTER arg_COMPILE_DEFINITIONS INCLUDE REGEX "\\$<")
  list(TRANSFORM definitions REPLACE "^(-D)?(.+)$" "-D\\2")
  set(standards ${arg_CXX_STANDARD} ${CMAKE_CUDA_STANDARD} ${CMAKE_CXX_STANDARD} 17)
  list(FILTER standards EXCLUDE REGEX "^(98|03|11|14)$")
  list(GET standards 0 standard)
  set(component "")
  if(DEFINED arg_COMPONENT)
    set(component COMPONENT ${arg_COMPONENT})
  endif()

  # A link folder goes into the run path, which is how a program in the build tree finds them.
  add_library(${name} INTERFACE)
  target_compile_definitions(${name} INTERFACE "CUBRIDGE_MODULES_${name}=\"${installed}\"")
  target_link_directories(${name} INTERFACE "$<BUILD_INTERFACE:${built}>")
  target_link_libraries(${name} INTERFACE cubridge::headers)

  set(kinds "")
  set(runtime "")
  if(arg_SOURCES)
    _cubridge_add_cuda_modules(kinds)
  endif()
  if(arg_CPU_SOURCES)
    _cubridge_add_module(cpu 0 "${arg_CPU_SOURCES}" cubridge_link)
    list(APPEND kinds cpu)
  endif()
  if(NOT kinds)
    _cubridge_refuse_provider("there is nothing to build it with: no CUDA toolkit that it can use, "
                              "and no CPU_SOURCES. Install a toolkit, or set CUBRIDGE_TOOLKITS.")
  endif()
  _cubridge_remove_stale_modules()
  list(JOIN kinds ", " kinds)
  message(STATUS "${name}: modules for ${kinds}")
endfunction()
