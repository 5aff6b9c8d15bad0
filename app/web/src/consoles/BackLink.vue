<script setup lang="ts">
import { ArrowLeft } from '@element-plus/icons-vue'
import { ElButton } from 'element-plus'

defineProps<{ to: string; label: string }>()
</script>

<template>
  <ElButton tag="a" :href="`#${to}`" :icon="ArrowLeft" text>{{ label }}</ElButton>
</template>
