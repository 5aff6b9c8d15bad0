<script setup lang="ts">
import purifier from 'dompurify'
import { useLoaded } from '../../api/loading'
import { unreachable } from '../../api/problem'
import WhenLoaded from '../../components/WhenLoaded.vue'
import { t } from '../wording'

const POLICY = `<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">`

const { src } = defineProps<{ src: string; title: string }>()

// A policy is not enough: Chromium lets a page connect ahead to an address that it names, and a script use WebRTC.
const page = useLoaded(async () => {
  const response = await fetch(src)
  if (!response.ok) throw unreachable()
  const html = await response.text()
  const inert = purifier.sanitize(html, { WHOLE_DOCUMENT: true, FORBID_ATTR: ['href', 'xlink:href', 'action'] })
  return { srcdoc: `<!doctype html>${POLICY}${inert}`, hadScripts: /<script/i.test(html) }
})
</script>

<template>
  <WhenLoaded v-slot="{ value: { srcdoc, hadScripts } }" :loaded="page">
    <iframe :srcdoc :title sandbox="" />
    <p v-if="hadScripts" class="faint">
      {{ t('scriptsNotRun') }} <a :href="src" target="_blank" rel="noopener">{{ t('openInTab') }}</a>
    </p>
  </WhenLoaded>
</template>

<style scoped>
iframe {
  flex: 1;
  border: 0;
  background: #fff; /* a page that names no colours expects this one */
}
p {
  margin: 6px 20px;
}
</style>
