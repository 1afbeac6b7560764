# The suite runs the real program against stand_in/, with the Python that setup.sh brings.
set(LANDFALL_BIGQUERY_PYTHON ${PROJECT_SOURCE_DIR}/.toolchain/bigquery/bin/python CACHE FILEPATH
    "A Python with sqlglot, fastavro, duckdb and cryptography")
foreach(part conversion faults migration sign_in sources values views)
  add_test(NAME bigquery_${part} COMMAND ${LANDFALL_BIGQUERY_PYTHON} -B -m unittest test_${part}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(bigquery_${part} PROPERTIES TIMEOUT 900 ENVIRONMENT LANDFALL=${PROJECT_BINARY_DIR}/landfall)
endforeach()
