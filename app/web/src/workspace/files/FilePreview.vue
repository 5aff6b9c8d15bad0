<script setup lang="ts">
import { addressOf } from '../../api/client'
import type { Schema } from '../../api/types'
import FileText from './FileText.vue'
import HtmlPreview from './HtmlPreview.vue'

const { file, version } = defineProps<{ file: Schema<'File'>; version: number }>()
const src = addressOf(`/files/${file.id}/preview`, { version })
const isPicture = /^image\/(png|jpeg|gif|webp|bmp|svg\+xml)$/.test(file.media_type)
</script>

<template>
  <HtmlPreview v-if="file.media_type === 'text/html'" :src :title="file.name" />
  <!-- The reply's own policy sandboxes it. -->
  <iframe v-else-if="file.media_type === 'application/pdf'" :src="`${src}#navpanes=0&view=FitH`" :title="file.name" />
  <img v-else-if="isPicture" :src :alt="file.name" />
  <FileText v-else :file :version />
</template>

<style scoped>
iframe {
  flex: 1;
  border: 0;
}
img {
  min-height: 0;
  padding: 20px;
  object-fit: scale-down;
}
</style>
