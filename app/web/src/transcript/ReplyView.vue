<script setup lang="ts">
import { Opportunity } from '@element-plus/icons-vue'
import { computed } from 'vue'
import MarkdownText from '../markdown/MarkdownText.vue'
import { t } from '../wording'
import { wording } from '../wording/define'
import FoldedStep from './FoldedStep.vue'
import type { Message } from './message'
import ToolStep from './ToolStep.vue'

const { message } = defineProps<{ message: Message; resultOf: (callId: string) => Message | undefined }>()
const thinking = computed(() => message.status === 'streaming' && !message.text)
const ending = computed(() => wording(`status.${message.status}`))
</script>

<template>
  <FoldedStep v-if="message.reasoning.trim()" :icon="Opportunity" :title="t(thinking ? 'thinking' : 'reasoning')">
    <p class="verbatim faint">{{ message.reasoning.trim() }}</p>
  </FoldedStep>
  <MarkdownText v-if="message.text" :text="message.text" />
  <ToolStep v-for="call in message.tool_calls" :key="call.id" :call :result="resultOf(call.id)" />
  <p v-if="ending" class="faint ending">{{ ending }}</p>
</template>

<style scoped>
.ending {
  margin: 4px 0;
}
.markdown {
  margin: 12px 0 6px;
}
</style>
