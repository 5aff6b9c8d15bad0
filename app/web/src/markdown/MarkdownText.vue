<script setup lang="ts">
import { computed, type FunctionalComponent } from 'vue'
import { type Block, blockParser } from './blocks'
import { nodesOf } from './nodes'

const { text } = defineProps<{ text: string }>()
const parse = blockParser()
const blocks = computed(() => parse(text))
const BlockView: FunctionalComponent<{ block: Block }> = ({ block }) => nodesOf(block.tokens)
</script>

<template>
  <div class="markdown"><BlockView v-for="block in blocks" :key="block.start" :block /></div>
</template>

<style>
.markdown {
  overflow-wrap: anywhere;
}
.markdown :is(p, ul, ol, blockquote, .table) {
  margin: 10px 0;
}
.markdown > :first-child {
  margin-top: 0;
}
.markdown > :last-child {
  margin-bottom: 0;
}
.markdown :is(h1, h2, h3, h4, h5, h6) {
  margin: 20px 0 8px;
  font-size: 1em;
  line-height: 1.4;
}
.markdown h1 {
  font-size: 1.35em;
}
.markdown h2 {
  font-size: 1.15em;
}
.markdown :is(ul, ol) {
  padding-left: 1.7em;
}
.markdown li > :is(ul, ol) {
  margin: 2px 0;
}
.markdown blockquote {
  padding-left: 14px;
  border-left: 3px solid var(--edge);
  color: var(--faint);
}
.markdown :not(pre) > code {
  padding: 1px 5px;
  border-radius: 5px;
  background: var(--hover);
}
.markdown hr {
  border: 0;
  border-top: 1px solid var(--line);
}
.markdown .table {
  overflow-x: auto;
}
.markdown table {
  min-width: 60%;
  border-collapse: collapse;
  font-size: 14px;
  font-variant-numeric: tabular-nums;
}
.markdown :is(th, td) {
  min-width: 5em;
  padding: 6px 12px;
  border-bottom: 1px solid var(--line);
  overflow-wrap: break-word;
  text-align: start;
}
.markdown th {
  border-color: var(--edge);
  background: var(--shelf);
}
</style>
