<script setup lang="ts">
import { computed } from 'vue'
import type { Message } from './message'
import ReplyView from './ReplyView.vue'
import UserMessage from './UserMessage.vue'

/** Read-only. The slot `after` adds something under a message. */
const { messages } = defineProps<{ messages: Message[] }>()
defineSlots<{ after?(props: { message: Message }): unknown }>()
const said = computed(() => messages.filter((message) => message.role !== 'tool'))
const results = computed(() => new Map(messages.filter(({ role }) => role === 'tool').map((one) => [one.id, one])))
const resultOf = (callId: string) => results.value.get(callId)
</script>

<template>
  <div class="transcript">
    <article v-for="message in said" :key="message.id" :class="message.role">
      <UserMessage v-if="message.role === 'user'" :message />
      <ReplyView v-else :message :result-of />
      <slot name="after" :message />
    </article>
  </div>
</template>

<style scoped>
article {
  position: relative;
  margin: 6px 0;
}
.user {
  margin: 20px 0 10px;
}
</style>
