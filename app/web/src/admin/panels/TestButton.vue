<script setup lang="ts">
import { ElAlert, ElButton } from 'element-plus'
import { ref } from 'vue'
import { explain } from '../../wording'

/** `test` gives the words for its success. The outcome stays in view. */
const { test } = defineProps<{ label: string; test: () => Promise<string> }>()
const busy = ref(false)
const outcome = ref<{ type: 'success' | 'error'; title: string }>()

async function run() {
  busy.value = true
  outcome.value = await test().then(
    (title) => ({ type: 'success' as const, title }),
    (error: unknown) => ({ type: 'error' as const, title: explain(error) }),
  )
  busy.value = false
}
</script>

<template>
  <div class="test">
    <ElButton :loading="busy" @click="run">{{ label }}</ElButton>
    <ElAlert v-if="outcome && !busy" v-bind="outcome" :closable="false" show-icon />
  </div>
</template>

<style scoped>
.test {
  display: grid;
  gap: 10px;
  justify-items: start;
  margin-bottom: 20px;
}
</style>
