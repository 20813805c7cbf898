// Looks up the keys of reqlens.toml in its JSON schema. It does not import `vscode`.

export interface Schema {
  $ref?: string;
  anyOf?: Schema[];
  definitions?: Record<string, Schema>;
  properties?: Record<string, Schema>;
  description?: string;
  type?: string | string[];
  enum?: string[];
}

export interface Key {
  name: string;
  description: string;
  isTable: boolean;
  /** As TOML, if there are only a few. */
  values: string[];
}

/** The keys of the table that the last of `linesAbove` is in. */
export function keysAfter(root: Schema, linesAbove: string[]): Key[] {
  const headers = linesAbove.flatMap((line) => /^\s*\[\s*([\w.-]+)\s*\]\s*(?:#.*)?$/.exec(line)?.[1] ?? []);
  const names = headers.at(-1)?.split(".") ?? [];
  const table = names.reduce((outer, name) => resolve(root, outer.properties?.[name] ?? {}), root);
  return Object.entries(table.properties ?? {}).map(([name, property]) => {
    const schema = resolve(root, property);
    const types = [schema.type].flat();
    return {
      name,
      description: schema.description ?? table.description ?? "",
      isTable: types.includes("object"),
      values: types.includes("boolean") ? ["true", "false"] : (schema.enum ?? []).map((value) => `"${value}"`),
    };
  });
}

/** Follows a reference, or an optional value's first form. What the key itself says wins. */
function resolve(root: Schema, schema: Schema): Schema {
  const target = schema.anyOf?.[0] ?? root.definitions?.[schema.$ref?.split("/").at(-1) ?? ""];
  return target ? { ...resolve(root, target), ...schema } : schema;
}
