import { expect, test } from 'vitest'
import { toHtml } from './markdown'

test.each(['<script>alert(1)</script>', '<img src=x onerror=alert(1)>', '![a](http://example.com/a.png)', '[a](javascript:alert(1))'])(
  '%s runs and loads nothing',
  (text) => expect(toHtml(text)).not.toMatch(/<script|<img|href="javascript/),
)

test('bold works next to Chinese punctuation', () => {
  expect(toHtml('**注意：**请核对')).toContain('<strong>注意：</strong>请核对')
})
