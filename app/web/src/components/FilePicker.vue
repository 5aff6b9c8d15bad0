<script setup lang="ts">
import { ref } from 'vue'

defineProps<{ multiple?: boolean; accept?: string }>()
defineSlots<{ default(props: { pick: () => void }): unknown }>()
const emit = defineEmits<{ picked: [files: File[]] }>()
const input = ref<HTMLInputElement>()

function hand() {
  if (!input.value?.files) return
  emit('picked', [...input.value.files])
  input.value.value = '' // or the same file could not be picked again
}
</script>

<template>
  <slot :pick="() => input?.click()" />
  <input ref="input" type="file" hidden :multiple :accept @change="hand" />
</template>
