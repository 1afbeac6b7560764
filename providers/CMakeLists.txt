# An outside agent. It runs confined to the system's folders, so it carries its own C++ runtime.
file(GLOB sources CONFIGURE_DEPENDS finance_impact/*.cpp)
add_executable(finance_impact ${sources})
landfall_group_by_folder(finance_impact)
target_link_libraries(finance_impact PRIVATE landfall_base)
target_link_options(finance_impact PRIVATE -static-libstdc++ -static-libgcc LINKER:--as-needed,--gc-sections,--strip-all)
set_target_properties(finance_impact PROPERTIES OUTPUT_NAME finance-impact SKIP_BUILD_RPATH ON)
add_dependencies(landfall finance_impact)

set(card ${CMAKE_CURRENT_BINARY_DIR}/finance-impact.yaml)
add_custom_command(TARGET finance_impact POST_BUILD BYPRODUCTS ${card} VERBATIM
  COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:finance_impact> -DVERSION=${PROJECT_VERSION} -DCARD=${card}
          -P ${CMAKE_CURRENT_SOURCE_DIR}/finance_impact/card.cmake)
# As a plain file, since stripping it or changing its run path would change its hash.
install(PROGRAMS $<TARGET_FILE:finance_impact> DESTINATION libexec/landfall)
install(FILES ${card} DESTINATION libexec/landfall)
