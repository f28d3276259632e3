// Light or dark: as the system has it, unless the reader has chosen the other.

const THEME_KEY = "nestprof-theme";

/** @returns {string | null} */
function chosenTheme() {
    // A tab's name outlives a reload, even where files are refused storage.
    if (window.name.startsWith(`${THEME_KEY}=`)) return window.name.slice(THEME_KEY.length + 1);
    try {
        return localStorage.getItem(THEME_KEY);
    } catch {
        return null;
    }
}

/** @param {string} theme or "" for the system's */
function chooseTheme(theme) {
    try {
        localStorage.setItem(THEME_KEY, theme);
        if (window.name.startsWith(THEME_KEY)) window.name = "";
    } catch {
        window.name = `${THEME_KEY}=${theme}`;
    }
}

/**
 * Sets the theme, keeps it up to date, and gives the button that switches it.
 * @param {() => void} redraw called after each change
 */
function themeButton(redraw) {
    const system = matchMedia("(prefers-color-scheme: dark)");
    const { dataset } = document.documentElement;
    const systemTheme = () => (system.matches ? "dark" : "light");
    const apply = () => {
        dataset.theme = ["dark", "light"].find((name) => name === chosenTheme()) ?? systemTheme();
    };
    const switchTheme = () => {
        const other = dataset.theme === "dark" ? "light" : "dark";
        chooseTheme(other === systemTheme() ? "" : other);
        apply();
        redraw();
    };
    system.addEventListener("change", () => {
        apply();
        redraw();
    });
    apply();
    return button("", switchTheme, { class: "theme", "aria-label": "Switch light and dark" });
}
