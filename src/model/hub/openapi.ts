import * as z from "zod";
import { hubName, refusalSchema, sharedMemorySchema } from "./messages.ts";
import { PROJECT_PATH, ROUTES, type Route } from "./routes.ts";

const COMPONENTS = "#/components/schemas/";

function describeRoute(name: string, route: Route, schemas: Record<string, z.core.JSONSchema.BaseSchema>): object {
  const json = (id: string): object => ({ content: { "application/json": { schema: { $ref: COMPONENTS + id } } } });
  const query = route.method === "GET" ? (schemas[`${name}Input`]?.properties ?? {}) : {};
  return {
    operationId: name,
    summary: route.summary,
    description: `The token's role must be at least ${route.role}.`,
    parameters: [
      { name: "project", in: "path", required: true, schema: { $ref: `${COMPONENTS}Name` } },
      ...Object.entries(query).map(([parameter, schema]) => ({ name: parameter, in: "query", schema })),
    ],
    ...(route.method === "POST" && { requestBody: { required: true, ...json(`${name}Input`) } }),
    responses: {
      200: { description: "Done.", ...json(`${name}Output`) },
      default: { description: "Refused, with the cause and a remedy.", ...json("Refusal") },
    },
  };
}

export function describeHub(): object {
  const routes: [string, Route][] = Object.entries(ROUTES);
  const registry = z.registry<{ id: string }>();
  registry.add(hubName, { id: "Name" }).add(sharedMemorySchema, { id: "Memory" }).add(refusalSchema, { id: "Refusal" });
  for (const [name, { input, output }] of routes) {
    // Cloned, because routes share schemas and a schema has one id.
    if (input) registry.add(input.clone(input.def), { id: `${name}Input` });
    registry.add(output.clone(output.def), { id: `${name}Output` });
  }
  const generated = z.toJSONSchema(registry, { io: "input", uri: (id) => COMPONENTS + id }).schemas;
  const schemas = Object.fromEntries(
    Object.entries(generated).map(([id, { $schema, $id, ...schema }]) => [id, schema]),
  );
  const paths = routes.map(([name, route]) => [
    PROJECT_PATH + route.path,
    { [route.method.toLowerCase()]: describeRoute(name, route, schemas) },
  ]);
  return {
    openapi: "3.1.0",
    info: { title: "Kedge hub", version: "1" },
    security: [{ token: [] }],
    paths: Object.fromEntries(paths),
    components: { securitySchemes: { token: { type: "http", scheme: "bearer" } }, schemas },
  };
}
