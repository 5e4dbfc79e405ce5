# The build step of cubridge_bundle_providers(): copies MODULES into FOLDER. RECORD is a folder with
# the hash of each module that this build has ever copied, so any other file is the application's.
cmake_policy(VERSION 3.10)

file(MAKE_DIRECTORY "${RECORD}" "${FOLDER}")
file(LOCK "${RECORD}" DIRECTORY) # several targets may share the folder
foreach(module IN LISTS MODULES)
  get_filename_component(name "${module}" NAME)
  file(SHA256 "${module}" new)
  file(WRITE "${RECORD}/${new}" "")
  if(EXISTS "${FOLDER}/${name}")
    file(SHA256 "${FOLDER}/${name}" old)
    if(old STREQUAL new)
      continue()
    elseif(NOT EXISTS "${RECORD}/${old}")
      message(WARNING "cubridge_bundle_providers has kept ${FOLDER}/${name}, which it did not put "
                      "there, so cubridge's own module of that name is not bundled. To have both, "
                      "build yours with cubridge_add_provider(), or give it another folder and name "
                      "that in options.provider_path. If it is only an old copy, delete it.")
      continue()
    endif()
    file(REMOVE "${FOLDER}/${name}")
  endif()
  # The copy keeps its old date, so that Make does not take it for the application's, up to date.
  get_filename_component(original "${module}" REALPATH)
  get_filename_component(original_name "${original}" NAME)
  file(COPY "${original}" DESTINATION "${FOLDER}")
  file(RENAME "${FOLDER}/${original_name}" "${FOLDER}/${name}")
endforeach()
