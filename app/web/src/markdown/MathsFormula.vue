<script setup lang="ts">
import { useTypeset } from './typeset'

const { tex, display } = defineProps<{ tex: string; display: boolean }>()
const html = useTypeset(() => ({ tex, display }))
void import('katex/dist/katex.min.css')
</script>

<template>
  <span :class="{ display }" :tabindex="display ? 0 : undefined">
    <!-- eslint-disable-next-line vue/no-v-html -- KaTeX's own markup -->
    <span v-if="html" v-html="html" />
    <code v-else>{{ tex }}</code>
  </span>
</template>

<style scoped>
.display {
  display: block;
  position: relative;
  overflow: auto hidden;
  text-align: center;
}
</style>
