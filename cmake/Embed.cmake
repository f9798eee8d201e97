# Gives `target` the header "embedded/<name of folder>.h", with the text of each file in `folder` as a
# string_view: status.css becomes embedded::status_css. Changing a file makes CMake run again.
function(rdmawatch_embed target folder)
  get_filename_component(name ${folder} NAME)
  file(GLOB files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${folder}/*)
  set(header "#pragma once\n\n#include <string_view>\n\nnamespace rdmawatch::embedded {\n")
  foreach(file ${files})
    get_filename_component(file_name ${file} NAME)
    string(MAKE_C_IDENTIFIER ${file_name} variable)
    file(READ ${file} text)
    string(APPEND header "inline constexpr std::string_view ${variable} = R\"embedded(${text})embedded\";\n")
  endforeach()
  string(APPEND header "}\n")

  # By way of a copy, which leaves the header's time alone unless its text has changed.
  set(root ${PROJECT_BINARY_DIR}/generated)
  file(WRITE ${root}/${name}.new "${header}")
  configure_file(${root}/${name}.new ${root}/embedded/${name}.h COPYONLY)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
  target_include_directories(${target} PRIVATE ${root})
endfunction()
