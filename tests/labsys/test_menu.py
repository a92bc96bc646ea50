import re


def menu_of(page):
    return re.search('<nav class="sticky".*?</nav>', page.text, re.S)[0]


def test_the_cached_menu_follows_the_role_and_the_page(web, administrator, technician, customer):
    lists = "/admin/specimens/specimen/", "/admin/labsys/report/"
    for user in (administrator, technician, customer, administrator):
        for url in lists:
            menu = menu_of(web(user).get(url))
            assert re.findall(r'href="([^"]*)" aria-current', menu) == [url]
            assert (">People<" in menu, ">Due list<" in menu) == (user == administrator, user != customer)
