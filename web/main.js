// Starts the page. The other scripts only declare things, so their order does not matter.

function startPage() {
    const text = document.getElementById("profile-data")?.textContent ?? "";
    const shell = new Shell(new Profile(JSON.parse(text)));
    document.body.append(shell.header, shell.main);
    window.addEventListener("hashchange", () => shell.render());
    window.addEventListener("resize", () => shell.render());
    window.addEventListener("keydown", (event) => shell.onKey(event));
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => shell.render());
    shell.render();
    document.body.dataset.ready = "true";
}

startPage();
