// Starts the page. The other scripts only declare things, so their order does not matter.

function startPage() {
    const text = document.getElementById("profile-data")?.textContent ?? "";
    const data = JSON.parse(text);
    for (const [name, forms] of data.name_forms) NAME_FORMS.set(printable(name), forms);
    const comparison = data.page === "diff" ? diffPage : scalePage;
    const page = data.page ? comparison(data) : profilePage(new Profile(data));
    const shell = new Shell(page, data.selection);
    document.body.append(shell.header, page.context?.banner ?? "", shell.main);
    window.addEventListener("hashchange", () => shell.render());
    window.addEventListener("resize", () => shell.render());
    window.addEventListener("keydown", (event) => shell.onKey(event));
    shell.render();
    document.body.dataset.ready = "true";
}

startPage();
