# Playwright drives the program in Debian's Chromium. setup.sh installs it.
find_program(NODE node REQUIRED)
add_test(NAME console COMMAND ${NODE} node_modules/@playwright/test/cli.js test WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(console PROPERTIES TIMEOUT 900 ENVIRONMENT
                     "LANDFALL=$<TARGET_FILE:landfall>;LANDFALL_RESULTS=${CMAKE_CURRENT_BINARY_DIR}/results")
