// Arranges an overview as the rows of the side view. It does not import `vscode`.
// Rows are made only when their parent opens, and no parent has more than a page of them.

import type { Gap, Place, ProjectOverview, Requirement, Severity } from "./protocol";
import { counted } from "./wording";

export const PAGE = 200;

export interface Row {
  /** Tells it from its siblings across refreshes, so that it stays open or selected. */
  key: string;
  label: string;
  icon: Severity | "project" | "folder" | "file" | "page" | "cited" | "uncited";
  description?: string;
  tooltip?: string;
  /** What a click opens. */
  place?: Place;
  children?: () => Row[];
  startsOpen?: boolean;
}

export function gapRows(projects: ProjectOverview[]): Row[] {
  return byProject(projects, (project) => project.gaps, { path: (gap) => gap.location.path, row: gapRow });
}

export function requirementRows(projects: ProjectOverview[]): Row[] {
  const path = (need: Requirement) => need.location?.path ?? "(no document)";
  return byProject(projects, (project) => project.requirements, { path, row: requirementRow });
}

function gapRow({ rule, severity, subject, message, location }: Gap): Row {
  return {
    key: `${rule} ${subject}`,
    label: subject === location.path ? "Whole file" : subject || message,
    icon: severity,
    description: rule,
    tooltip: `${message}\n${position(location)}`,
    place: location,
  };
}

function requirementRow({ id, type, title, status, location, code }: Requirement): Row {
  const citations = code.length === 0 ? "no code" : `${counted(code.length, "place")} in code`;
  return {
    key: id,
    label: id,
    icon: code.length === 0 ? "uncited" : "cited",
    description: title,
    tooltip: `${title}\n${[type, status, citations].filter(Boolean).join(" · ")}`,
    place: location ?? undefined,
    children: code.length === 0 ? undefined : () => paged(code, codeRow),
  };
}

function codeRow(place: Place): Row {
  const label = position(place);
  const folder = place.path.split("/").slice(0, -1).join("/");
  return { key: label, label: lastName(label), icon: "file", description: folder, tooltip: label, place };
}

interface Layout<T> {
  path: (item: T) => string;
  row: (item: T) => Row;
}

/** A list that is short enough to take in at a glance starts unfolded. */
const GLANCE = 40;

function byProject<T>(projects: ProjectOverview[], itemsOf: (project: ProjectOverview) => T[], layout: Layout<T>): Row[] {
  const listed = projects.filter((project) => itemsOf(project).length > 0);
  const rows = listed.map((project): Required<Pick<Row, "children">> & Row => {
    const items = itemsOf(project);
    return {
      key: project.root,
      label: decodeURIComponent(lastName(project.root.replace(/\/$/, ""))),
      icon: "project",
      description: items.length.toLocaleString("en"),
      tooltip: project.message,
      children: () => byFolder(items, "", layout, items.length <= GLANCE),
      startsOpen: true,
    };
  });
  return projects.length === 1 ? rows.flatMap((row) => row.children()) : rows;
}

/** The folders, then the files, directly under `prefix`. A chain of lone folders is one row. */
function byFolder<T>(items: T[], prefix: string, layout: Layout<T>, startsOpen: boolean): Row[] {
  const groups = [...groupByName(items, prefix, layout)].sort(
    ([a], [b]) => Number(b.endsWith("/")) - Number(a.endsWith("/")) || NATURAL.compare(a, b),
  );
  return paged(groups, ([name, members]) => {
    const common = { key: name, description: members.length.toLocaleString("en"), startsOpen };
    if (!name.endsWith("/")) {
      return { ...common, label: name, icon: "file", tooltip: prefix + name, children: () => paged(members, layout.row) };
    }
    const folder = deepestFolder(members, prefix + name, layout);
    const children = () => byFolder(members, folder, layout, startsOpen);
    return { ...common, label: folder.slice(prefix.length, -1), icon: "folder", tooltip: folder, children };
  });
}

const NATURAL = new Intl.Collator("en", { numeric: true });

/** By the next name of each path after `prefix`. A folder's name keeps its `/`. */
function groupByName<T>(items: T[], prefix: string, layout: Layout<T>): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    const path = layout.path(item);
    const name = path.slice(prefix.length, path.indexOf("/", prefix.length) + 1 || undefined);
    const members = groups.get(name) ?? [];
    members.push(item);
    groups.set(name, members);
  }
  return groups;
}

function deepestFolder<T>(items: T[], folder: string, layout: Layout<T>): string {
  const [only, other] = groupByName(items, folder, layout).keys();
  return only?.endsWith("/") && other === undefined ? deepestFolder(items, folder + only, layout) : folder;
}

function paged<T>(items: T[], row: (item: T) => Row): Row[] {
  if (items.length <= PAGE) return items.map(row);
  let size = PAGE;
  while (items.length > size * PAGE) size *= PAGE;
  return Array.from({ length: Math.ceil(items.length / size) }, (_, index) => {
    const page = items.slice(index * size, (index + 1) * size);
    const ends = [...page.slice(0, 1), ...page.slice(1).slice(-1)].map((item) => row(item).label);
    const description = page.length.toLocaleString("en");
    return { key: `page ${index}`, label: ends.join(" … "), icon: "page", description, children: () => paged(page, row) };
  });
}

function position({ path, range }: Place): string {
  return `${path}:${range.start.line + 1}`;
}

function lastName(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}
