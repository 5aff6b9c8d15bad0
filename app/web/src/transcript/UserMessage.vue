<script setup lang="ts">
import { Paperclip } from '@element-plus/icons-vue'
import type { Message } from './message'

defineProps<{ message: Message }>()
</script>

<template>
  <div class="bubble">
    <div v-for="file in message.files" :key="file.id" class="row faint">
      <Paperclip class="icon" aria-hidden="true" /> <span class="clipped">{{ file.name }}</span>
    </div>
    <p class="verbatim">{{ message.text }}</p>
  </div>
</template>

<style scoped>
.bubble {
  width: fit-content;
  max-width: 85%;
  margin-left: auto;
  padding: 9px 15px;
  border-radius: 16px 16px 4px;
  background: var(--hover);
}
</style>
