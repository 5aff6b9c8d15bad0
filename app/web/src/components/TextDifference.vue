<script setup lang="ts">
import { diffLines } from 'diff'
import { computed } from 'vue'
import { t } from '../wording'

const TIMEOUT_MS = 1000

const { before, after } = defineProps<{ before: string; after: string }>()
const changes = computed(() => diffLines(before, after, { timeout: TIMEOUT_MS, ignoreNewlineAtEof: true }))
</script>

<template>
  <p v-if="before === after" class="faint">{{ t('noDifference') }}</p>
  <p v-else-if="!changes" class="faint">{{ t('tooDifferent') }}</p>
  <pre v-else class="verbatim"><component
    :is="change.added ? 'ins' : change.removed ? 'del' : 'span'"
    v-for="(change, index) in changes"
    :key="index"
  >{{ change.value }}</component></pre>
</template>

<style scoped>
pre > * {
  display: block;
  position: relative;
  padding: 0 8px 0 24px;
  text-decoration: none;
}
pre > ::before {
  position: absolute;
  left: 8px;
}
ins {
  background: var(--good-wash);
}
ins::before {
  content: '+';
}
del {
  background: var(--bad-wash);
}
del::before {
  content: '−';
}
</style>
