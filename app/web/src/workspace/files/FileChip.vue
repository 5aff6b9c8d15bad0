<script setup lang="ts">
import { Close, Document } from '@element-plus/icons-vue'
import IconButton from '../../components/IconButton.vue'
import { t } from '../wording'

defineProps<{ name: string; share?: number }>()
defineEmits<{ remove: [] }>()
</script>

<template>
  <span class="chip">
    <Document class="icon" aria-hidden="true" />
    <span class="clipped">{{ name }}</span>
    <progress v-if="share !== undefined" :value="share" :aria-label="t('uploading', { name })" />
    <IconButton :icon="Close" :label="t('detach', { name })" @click="$emit('remove')" />
  </span>
</template>

<style scoped>
.chip {
  padding-right: 0;
}
progress {
  flex: none;
  width: 56px;
}
</style>
