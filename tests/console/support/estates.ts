import { userInfo } from "node:os";
import type { Site } from "./site.ts";

export const SCRIPT_TAG = "<script>alert(1)</script>";

/** Two tables and a view. The second table, a column and a value are named with markup. */
export function writeSmallExport(site: Site, folder: string, mark: string): void {
  site.write(
    `${folder}/schema.sql`,
    `CREATE TABLE people_${mark} (id NUMBER(9) PRIMARY KEY, email VARCHAR2(60), team VARCHAR2(20));
CREATE TABLE "${SCRIPT_TAG}" (id NUMBER(9) PRIMARY KEY, "<img src=x onerror=alert(2)>" VARCHAR2(60));
INSERT INTO "${SCRIPT_TAG}" VALUES (1, '"><svg onload=alert(3)>{{csrf}}');
CREATE VIEW tagged AS SELECT id FROM "${SCRIPT_TAG}" /* </textarea>${SCRIPT_TAG} */;
`,
  );
  site.write(`${folder}/PEOPLE_${mark}.csv`, "ID,EMAIL,TEAM\n1,kim@example.org,violet\n2,lee@example.org,ochre\n");
}

/** The account that runs the tests is an admin too. `settings` are the file's other members. JSON is YAML. */
export function addEstate(site: Site, name: string, roles: Record<string, string[]>, settings: object = {}): void {
  roles = { ...roles, admin: [userInfo().username, ...roles.admin] };
  site.write(`${name}/landfall.yaml`, JSON.stringify({ estate: name, source: "export", roles, ...settings }));
  site.run("estate", "add", `${name}/landfall.yaml`);
}
