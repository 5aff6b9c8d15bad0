<script setup lang="ts">
import { Document } from '@element-plus/icons-vue'
import type { Schema } from '../../api/types'

defineProps<{ artifacts: Schema<'File'>[] }>()
defineEmits<{ open: [id: string] }>()
</script>

<template>
  <div v-if="artifacts.length" class="row artifacts">
    <button v-for="{ id, name, version } in artifacts" :key="id" class="chip" @click="$emit('open', id)">
      <Document class="icon" aria-hidden="true" />
      <span class="clipped">{{ name }}</span>
      <span v-if="version > 1" class="faint">v{{ version }}</span>
    </button>
  </div>
</template>

<style scoped>
.artifacts {
  padding: 3px 3px 8px;
  overflow-x: auto;
}
</style>
