<script setup lang="ts" generic="Value">
import type { Loaded } from '../api/loading'
import ErrorState from './ErrorState.vue'
import LoadingState from './LoadingState.vue'

defineProps<{ loaded: Loaded<Value> }>()
defineSlots<{ default(props: { value: Value }): unknown; empty?(): unknown }>()
</script>

<template>
  <ErrorState v-if="loaded.error" :error="loaded.error" @retry="loaded.reload" />
  <LoadingState v-else-if="loaded.value === undefined" />
  <slot v-else-if="$slots.empty && Array.isArray(loaded.value) && !loaded.value.length" name="empty" />
  <slot v-else :value="loaded.value" />
</template>
