import { number } from "../lib/format.js";
import { html } from "../lib/html.js";
import { t } from "../lib/i18n.js";
import { useLocation } from "../lib/router.js";
import { mayOpen, PROJECT_ROUTES, SITE_ROUTES } from "../routes.js";
import { Icon } from "../ui/icon.js";
import { toast } from "../ui/toast.js";
import { useLayoutEffect, useState } from "../vendor/hooks.js";
import { Bell } from "./bell.js";
import { ICONS } from "./icons.js";
import { signOut } from "./session.js";
import { CountWaiting, useWaiting } from "./waiting.js";

/**
 * @typedef {import("../lib/types.js").Project} Project
 * @typedef {import("../lib/types.js").User} User
 */

const FOLDED_KEY = "platemark.sidebar.folded";

/** @type {Record<string, string>} */
const GROUPS = {
  Work: t("Work"),
  Quality: t("Quality"),
  Data: t("Data"),
  Model: t("Model"),
  Project: t("Project"),
};

/** @param {{user: User, project?: Project, inProject: boolean, children: import("../lib/html.js").Children}} props */
export const WithSidebar = ({ children, ...sidebar }) =>
  html`<${CountWaiting} slug=${sidebar.project?.slug}>
    <div class="shell"><${Sidebar} ...${sidebar} />${children}</div>
  <//>`;

/**
 * It folds to its icons. On a phone it is a bar, whose button opens the links.
 * @param {{user: User, project?: Project, inProject: boolean}} props
 */
function Sidebar({ user, project, inProject }) {
  const [isFolded, setFolded] = useState(() => localStorage.getItem(FOLDED_KEY) === "true");
  const [isMenuOpen, setMenuOpen] = useState(false);
  useLayoutEffect(() => setMenuOpen(false), [useLocation().pathname]);
  function fold() {
    setFolded(!isFolded);
    localStorage.setItem(FOLDED_KEY, String(!isFolded));
  }
  const leave = () =>
    signOut().catch((error) => toast(t("You are still signed in. {cause}", { cause: error.message }), "bad"));
  return html`<nav
    class="sidebar ${isFolded ? "folded" : ""} ${isMenuOpen ? "open" : ""}"
    aria-label=${t("Main")}
  >
    <div class="head">
      <a class="brand" href="/" title=${t("All projects")}>
        <img src="/static/icon.svg" alt="" width="24" height="24" /><span class="words">Platemark</span>
      </a>
      <${Bell} />
      <${IconButton}
        class="menu"
        icon="menu"
        title=${t("Menu")}
        aria-expanded=${isMenuOpen}
        onClick=${() => setMenuOpen(!isMenuOpen)}
      />
    </div>
    <div class="links">
      ${project
        ? html`<${ProjectLinks} project=${project} />`
        : !inProject && html`<${SiteLinks} user=${user} />`}
    </div>
    <div class="foot">
      <a href="/me" title=${t("Your language, password and tokens")}>
        <${Icon} size=${16} path=${ICONS["/people"]} /><span class="words truncate">${user.username}</span>
      </a>
      <${IconButton} icon="signOut" title=${t("Sign out")} onClick=${leave} />
      <${IconButton}
        class="fold"
        icon="fold"
        title=${isFolded ? t("Unfold the sidebar") : t("Fold the sidebar")}
        onClick=${fold}
      />
    </div>
  </nav>`;
}

/** @param {{icon: string, title: string, class?: string} & Record<string, unknown>} props */
const IconButton = ({ icon, title, class: style = "", ...button }) =>
  html`<button class="quiet icon-only ${style}" title=${title} aria-label=${title} ...${button}>
    <${Icon} size=${16} path=${ICONS[icon]} />
  </button>`;

/** @param {{user: User}} props */
const SiteLinks = ({ user }) =>
  html`<div class="group">${t("Site")}</div>
    <${Link} href="/" title=${t("Projects")} icon=${ICONS.projects} />
    ${user.is_site_admin &&
    html`<${Link} href="/accounts" title=${t("Accounts")} icon=${ICONS["/accounts"]} />`}
    ${SITE_ROUTES.filter((route) => route.title && user.is_site_admin).map(
      ({ path, title }) => html`<${Link} href=${path} title=${title} icon=${ICONS[path]} />`,
    )}
    <${Link} href="/api/docs/" title=${t("API reference")} icon=${ICONS.reference} />`;

/** @param {{project: Project}} props */
function ProjectLinks({ project }) {
  const waiting = useWaiting().data;
  const routes = PROJECT_ROUTES.filter((route) => route.title && mayOpen(project, route));
  const groups = Object.entries(GROUPS).map(([key, name]) => {
    const links = routes
      .filter((route) => route.group === key)
      .map(
        ({ path, title, queue, load }) =>
          html`<${Link}
            href="/p/${project.slug}${path}"
            title=${title}
            icon=${ICONS[path]}
            count=${queue && !project.is_archived ? waiting?.[queue] : 0}
            withChildren=${path !== ""}
            preload=${() => load().catch(() => {})}
          />`,
      );
    return (
      links.length > 0 &&
      html`<div class="group">${name}</div>
        ${links}`
    );
  });
  return html`<div class="project-name">
      <div class="truncate" title=${project.name}>${project.name}</div>
      ${project.is_archived && html`<div class="warn small">${t("Archived")}</div>`}
    </div>
    ${groups}`;
}

/**
 * On a laptop the last links lie below the fold.
 * @param {Element | null} link
 */
const reveal = (link) => link?.scrollIntoView({ block: "nearest" });

/**
 * `preload` fetches the page's code while the pointer is on its way to a click.
 * @param {{href: string, title: string, icon: string, count?: number, withChildren?: boolean, preload?: () => void}} props
 */
function Link({ href, title, icon, count = 0, withChildren, preload }) {
  const { pathname } = useLocation();
  const current = pathname === href || (withChildren && pathname.startsWith(`${href}/`));
  return html`<a
    href=${href}
    title=${title}
    aria-current=${current ? "page" : undefined}
    ref=${current ? reveal : undefined}
    onPointerEnter=${preload}
  >
    <${Icon} size=${16} path=${icon} /><span class="words">${title}</span>
    ${count > 0 && html`${" "}<span class="badge">${number(count)}</span>`}
  </a>`;
}
