# Writes the agent's card, which pins the program that has just been built.
file(SHA256 ${PROGRAM} hash)
file(WRITE ${CARD} "name: finance-impact
version: ${VERSION}
summary: Prices the plan and names the finance reports that it affects
capabilities: [impact.assessment.finance]
program: finance-impact
sha256: ${hash}
seconds: 30
rights: [plan, lineage, prices]
")
