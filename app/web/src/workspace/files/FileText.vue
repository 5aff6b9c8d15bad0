<script setup lang="ts">
import { computed } from 'vue'
import { api } from '../../api/client'
import { useLoaded } from '../../api/loading'
import type { Schema } from '../../api/types'
import TextDifference from '../../components/TextDifference.vue'
import WhenLoaded from '../../components/WhenLoaded.vue'
import MarkdownText from '../../markdown/MarkdownText.vue'
import { number } from '../../wording/formats'
import { t } from '../wording'
import { csvAsTable, withoutMarks } from './forPeople'

const OFFICE = /\.(docx?|pptx?|xls[xmb]?|od[tsp]|wps|et|dps|rtf)$/i

const { file, version, compare } = defineProps<{ file: Schema<'File'>; version: number; compare?: boolean }>()
const limit = compare ? 1_000_000 : 50_000
const read = (which: number) => api.get(`/files/${file.id}/text`, { version: which, limit })
const texts = useLoaded(() => Promise.all([read(version), compare ? read(version - 1) : undefined]))
const markdown = computed(() => {
  const text = texts.value?.[0].text ?? ''
  if (OFFICE.test(file.name)) return withoutMarks(text, (kind, name) => t(`place.${kind}`, { name }))
  if (/\.[ct]sv$/i.test(file.name)) return csvAsTable(text)
  return /\.(md|markdown)$/i.test(file.name) ? text : undefined
})
</script>

<template>
  <div class="text" tabindex="0">
    <WhenLoaded v-slot="{ value: [now, before] }" :loaded="texts">
      <TextDifference v-if="before" :before="before.text" :after="now.text" />
      <p v-else-if="!now.text" class="faint">{{ t('noPreview') }}</p>
      <MarkdownText v-else-if="markdown" :text="markdown" />
      <pre v-else class="verbatim">{{ now.text }}</pre>
      <p v-if="now.characters > limit" class="faint">{{ t('partShown', { count: number(limit) }) }}</p>
    </WhenLoaded>
  </div>
</template>

<style scoped>
.text {
  position: relative;
  flex: 1;
  padding: 20px 24px;
  overflow-y: auto;
  outline-offset: -2px;
}
</style>
