# One source tree, built once for each toolkit.

function(add_cuda_provider root major)
  set(image_dir ${CMAKE_CURRENT_BINARY_DIR}/cuda${major})
  set(includes -I${PROJECT_SOURCE_DIR}/providers -I${PROJECT_SOURCE_DIR}/include)
  set(images ${image_dir}/md_image.fatbin)
  cubridge_add_fatbin(${images} TOOLKIT ${root} SOURCE kernels/md/md.cu
    OPTIONS -ftz=true -prec-div=false -prec-sqrt=false ${includes})
  foreach(precision 32 64)
    set(image ${image_dir}/assemble_${precision}.fatbin)
    cubridge_add_fatbin(${image} TOOLKIT ${root} SOURCE kernels/assemble.cu
      OPTIONS -DCBR_PRECISION=${precision} -fmad=false -ftz=false ${includes})
    cubridge_add_fatbin(${image_dir}/infer_${precision}.fatbin TOOLKIT ${root}
      SOURCE kernels/infer/infer.cu OPTIONS -DCBR_PRECISION=${precision} ${includes})
    list(APPEND images ${image} ${image_dir}/infer_${precision}.fatbin)
  endforeach()

  # images.c includes this, and so is compiled again when an image changes.
  set(stamp ${image_dir}/images_built.h)
  add_custom_command(OUTPUT ${stamp} COMMAND ${CMAKE_COMMAND} -E touch ${stamp} DEPENDS ${images})

  cubridge_add_provider(cuda${major}
    assemble_queue.c assemble_staged.c assembler.c driver.c images.c provider.c session.c ${stamp}
    infer/backend.c infer/frame.c infer/products.c
    md/backend.c md/functions.c md/graphs.c md/resources.c md/step.c md/upload.c
    md/upload_terms.c)
  target_link_libraries(provider_cuda${major} PRIVATE provider_infer provider_md m)
  cubridge_toolkit_headers(${root} headers)
  target_include_directories(provider_cuda${major} SYSTEM PRIVATE ${headers})
  target_include_directories(provider_cuda${major} PRIVATE ${image_dir})
  target_compile_definitions(provider_cuda${major} PRIVATE
    CBR_CUDA_MAJOR=${major} CBR_IMAGE_DIR="${image_dir}")
endfunction()

get_property(toolkits GLOBAL PROPERTY CUBRIDGE_CUDA_TOOLKITS)
foreach(root IN LISTS toolkits)
  cubridge_toolkit_major(${root} major)
  add_cuda_provider(${root} ${major})
endforeach()
