"""Works the consoles' controls by their names."""


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def row(page, text):
    return page.get_by_role("row").filter(has_text=text)


def go(page, entry):
    page.get_by_role("complementary").get_by_role("link", name=entry, exact=True).click()


def visit(page, route):
    heading = page.get_by_role("heading", level=1).element_handle()
    page.evaluate("to => location.hash = to", route)
    heading.wait_for_element_state("hidden")


def choose(page, label, option):
    picker = page.get_by_role("combobox", name=label, exact=True)
    picker.focus()
    picker.press("Enter")
    page.get_by_role("option", name=option).click()


def upload(page, label, name, text):
    with page.expect_file_chooser() as chooser:
        button(page, label).click()
    chooser.value.set_files({"name": name, "mimeType": "text/plain", "buffer": text.encode()})
