<script setup lang="ts">
import { addressOf } from '../../api/client'
import type { Schema } from '../../api/types'
import MarkdownText from '../../markdown/MarkdownText.vue'
import { t } from '../wording'

defineProps<{ passage: Schema<'Citation'> }>()
</script>

<template>
  <a :href="addressOf(`/knowledge-bases/${passage.base_id}/documents/${passage.document_id}/download`)" download>
    {{ passage.document_name }}
  </a>
  <p class="faint">
    {{
      [passage.place && t(`place.${passage.place.kind}`, passage.place), passage.section].filter(Boolean).join(' · ')
    }}
  </p>
  <MarkdownText :text="passage.text" />
</template>

<style scoped>
p {
  margin: 0 0 8px;
}
</style>
