/* global document */
// Any browser can run this. `Object.hasOwn` came with Chromium 93, the oldest that the pages are built for.
if (!Object.hasOwn) {
  document.body.removeChild(document.getElementById('app'))
  document.getElementById('old-browser').style.display = 'block'
}
