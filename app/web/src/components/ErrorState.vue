<script setup lang="ts">
import { Warning } from '@element-plus/icons-vue'
import { ElButton } from 'element-plus'
import { explain, t } from '../wording'
import EmptyState from './EmptyState.vue'

defineProps<{ error: unknown }>()
defineEmits<{ retry: [] }>()
</script>

<template>
  <EmptyState role="alert" :icon="Warning" :title="t('couldNotLoad')" :hint="explain(error)">
    <ElButton @click="$emit('retry')">{{ t('retry') }}</ElButton>
  </EmptyState>
</template>
