import io
import select
import socket

from PIL import Image
from playwright.sync_api import expect

from tests.browser.looking import sign_in
from tests.support.waiting import eventually

BLUE_PDF = b"""%PDF-1.4
1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj
2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj
3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 4 0 R
  /Resources <</Font <</F <</Type/Font/Subtype/Type1/BaseFont/Helvetica>> >> >> >> endobj
4 0 obj <</Length 87>> stream
0 0 1 rg 0 0 600 800 re f BT /F 12 Tf 50 50 Td (A page that is blue all over it.) Tj ET
endstream endobj
trailer <</Root 1 0 R>>"""


def preview(page, server, user, name, data):
    thread = user.create("/threads")
    user.upload(thread, name, data)
    sign_in(page, server, user.username, f"/threads/{thread}")
    page.get_by_role("button", name="Files", exact=True).click()
    page.get_by_role("button", name=name).click()
    return page.locator("iframe")


def test_a_pdf_is_drawn(page, server, user):
    frame = preview(page, server, user, "blue.pdf", BLUE_PDF)

    def is_blue():
        picture = Image.open(io.BytesIO(frame.screenshot())).convert("RGB")
        return picture.getpixel((picture.width // 2, picture.height // 2)) == (0, 0, 255)

    eventually(is_blue)


def test_a_page_loads_and_sends_nothing(page, server, user):
    with socket.create_server(("127.0.0.1", 0)) as tcp, socket.socket(type=socket.SOCK_DGRAM) as udp:
        udp.bind(("127.0.0.1", 0))
        ours = f"http://lobster.test:{tcp.getsockname()[1]}/"
        html = f"""<!doctype html><h1>Report</h1><img src="{ours}"><link rel="stylesheet" href="{ours}">
            <link rel="preconnect" href="{ours}"><iframe src="{ours}"></iframe>
            <script>document.querySelector('h1').append(' that ran')</script>
            <script>
              fetch('{ours}').catch(() => {{}})
              const peer = new RTCPeerConnection({{iceServers: [{{urls: 'stun:127.0.0.1:{udp.getsockname()[1]}'}}]}})
              peer.createDataChannel(''); peer.setLocalDescription()
            </script>"""
        frame = preview(page, server, user, "report.html", html.encode())
        expect(page.frame_locator("iframe").get_by_role("heading")).to_have_text("Report")
        assert frame.get_attribute("sandbox") is not None
        assert [one.type for one in select.select([tcp, udp], [], [], 2)[0]] == []

        with page.context.expect_page() as tab:
            page.get_by_role("link", name="Open it in a new tab").click()
        opened = tab.value
        confined = int(page.context.browser.version.partition(".")[0]) >= 156
        expect(opened.get_by_role("heading")).to_have_text("Report that ran" if confined else "Report")
        assert not confined or select.select([tcp, udp], [], [], 2)[0] == []
