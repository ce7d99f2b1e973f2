# `cmake --build build --target package_source` writes build/lanewise-VERSION.tar.gz.
set(CPACK_GENERATOR TGZ)
set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_PACKAGE_FILE_NAME lanewise-${PROJECT_VERSION})
set(CPACK_VERBATIM_VARIABLES ON)
foreach(directory SOURCE BINARY) # CPack matches regular expressions against absolute paths
  string(REGEX REPLACE "[][+.*?^$()|]" "\\\\\\0" ${directory}_pattern ${PROJECT_${directory}_DIR})
endforeach()
set(CPACK_SOURCE_IGNORE_FILES
    "^${SOURCE_pattern}/(build|bazel-|\\.git(/|$))" "^${BINARY_pattern}/" /__pycache__)
include(CPack)
