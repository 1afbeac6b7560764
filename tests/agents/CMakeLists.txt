landfall_test(agents landfall_agents landfall_support)
target_sources(agents_test PRIVATE ${PROJECT_SOURCE_DIR}/tests/commands/command_test.cpp)
add_dependencies(agents_test landfall)
