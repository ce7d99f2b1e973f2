# Moves SOURCE out of the library and puts it back after a second pass of the optimiser, which a
# partial link runs. After one pass, clang 14 still keeps a kernel's pointers in memory, and short
# kernels take twice as long.
function(lanewise_optimize_twice source)
  get_target_property(sources lanewise SOURCES)
  list(REMOVE_ITEM sources ${source})
  set_target_properties(lanewise PROPERTIES SOURCES "${sources};twice.o")

  add_library(lanewise_bitcode OBJECT ${source})
  target_include_directories(lanewise_bitcode PRIVATE $<TARGET_PROPERTY:lanewise,INCLUDE_DIRECTORIES>)
  target_compile_options(lanewise_bitcode PRIVATE $<TARGET_PROPERTY:lanewise,COMPILE_OPTIONS> -flto)
  set_target_properties(lanewise_bitcode PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
  add_custom_command(OUTPUT twice.o
    COMMAND ${CMAKE_C_COMPILER} -r -O2 $<TARGET_OBJECTS:lanewise_bitcode> -o twice.o
    DEPENDS lanewise_bitcode $<TARGET_OBJECTS:lanewise_bitcode>)
endfunction()
