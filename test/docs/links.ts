import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import { type Page, ROOT, splitPage } from "./markdown.js";

/** Where the relative links of a page lead. */
function linksOf(page: Page): { path: string; anchor?: string }[] {
  const prose = splitPage(page).prose.replace(/`[^`\n]*`/g, "");
  return Array.from(prose.matchAll(/\]\(([^)\s]+)[^)]*\)/g), ([, target = ""]) => target)
    .filter((target) => !/^[a-z]+:/.test(target))
    .map((target) => {
      const [file, anchor] = target.split("#");
      return { path: file ? posix.join(posix.dirname(page.path), file) : page.path, anchor };
    });
}

/** The anchors that GitHub gives the headings of a page. */
function anchorsOf(page: Page): string[] {
  return Array.from(splitPage(page).prose.matchAll(/^#+ (.*)/gm), ([, heading = ""]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, "")
      .replaceAll(" ", "-"),
  );
}

export function brokenLinks(page: Page, pages: readonly Page[]): string[] {
  return linksOf(page).flatMap(({ path, anchor }) => {
    const target = pages.find((other) => other.path === path);
    if (anchor === undefined) return target || existsSync(join(ROOT, path)) ? [] : [path];
    return target && anchorsOf(target).includes(anchor) ? [] : [`${path}#${anchor}`];
  });
}

export function unlinkedPages(index: Page, pages: readonly Page[]): string[] {
  const linked = [index.path, ...linksOf(index).map(({ path }) => path)];
  return pages.map(({ path }) => path).filter((path) => !linked.includes(path));
}
